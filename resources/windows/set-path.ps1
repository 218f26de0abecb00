# Adds a folder to the machine's PATH, or takes it out. NSIS would cut a long PATH short, and
# [Environment] would expand the variables in it, so this goes to the registry.
param([Parameter(Mandatory)] [string] $Folder, [switch] $Remove)
$ErrorActionPreference = 'Stop'

$name = 'SYSTEM\CurrentControlSet\Control\Session Manager\Environment'
$key = [Microsoft.Win32.Registry]::LocalMachine.OpenSubKey($name, $true)
$path = $key.GetValue('Path', '', [Microsoft.Win32.RegistryValueOptions]::DoNotExpandEnvironmentNames)
$folders = @($path -split ';' | Where-Object { $_ -and $_ -ne $Folder })
if (-not $Remove) { $folders += $Folder }
$key.SetValue('Path', ($folders -join ';'), [Microsoft.Win32.RegistryValueKind]::ExpandString)
$key.Close()
