; Puts the command on the PATH, and takes it off again.
!include "WinMessages.nsh"

!macro setPath OPTIONS
  nsExec::ExecToLog '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$INSTDIR\resources\set-path.ps1" -Folder "$INSTDIR\bin" ${OPTIONS}'
  Pop $0
  StrCmp $0 "0" +2
  MessageBox MB_OK|MB_ICONEXCLAMATION "The PATH could not be changed for $INSTDIR\bin." /SD IDOK
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=5000
!macroend

!macro customInstall
  !insertmacro setPath ""
!macroend

!macro customUnInstall
  !insertmacro setPath "-Remove"
!macroend
