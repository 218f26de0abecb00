@echo off
rem The command, in the Node that comes with it.
"%~dp0..\node.exe" "%~dp0..\resources\app.asar.unpacked\dist\main\cli\beambench.js" %*
