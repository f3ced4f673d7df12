@echo off
rem Windows: takes the same arguments as ./run, and keeps a failure of the app on the screen.
setlocal DisableDelayedExpansion
set "LAUNCH=%~dp0launch.py"

rem The environment's own Python comes first, so that installing a newer one changes nothing.
set FOUND="%~dp0..\..\.venv\Scripts\python.exe"
%FOUND% -I -S "%LAUNCH%" --suits-windows >nul 2>&1
if "%ERRORLEVEL%"=="0" goto start

set FOUND="%PYTHON%"
if defined PYTHON goto start

set "FOUND="
for %%P in ("py -3.14" "python" "python3") do call :try %%P
if defined FOUND goto start
rem LIBSVM has no wheel for a newer Python, so pip then needs a C++ compiler.
for %%P in ("py -3" "python" "python3") do call :try_newer %%P
if defined FOUND goto start
echo Endgame SVM needs a 64-bit Python 3.14. Install it, then try again:
echo   winget install Python.Python.3.14
set "STATUS=1"
goto end

:try
if defined FOUND exit /b
%~1 -I -S "%LAUNCH%" --suits-windows >nul 2>&1
if "%ERRORLEVEL%"=="0" set "FOUND=%~1"
exit /b

:try_newer
if defined FOUND exit /b
%~1 -c "import sys; sys.exit(sys.version_info < (3, 15) or sys.maxsize < 2**32)" >nul 2>&1
if "%ERRORLEVEL%"=="0" set "FOUND=%~1"
exit /b

:start
%FOUND% -I -S "%LAUNCH%" %*
set "STATUS=%ERRORLEVEL%"

:end
if "%STATUS%"=="0" exit /b 0
for %%C in (cli test python bundle) do if "%~1"=="%%C" set "IN_A_TERMINAL=1"
if not defined IN_A_TERMINAL pause
exit /b %STATUS%
