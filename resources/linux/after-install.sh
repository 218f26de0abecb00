#!/bin/sh
set -e
# Chromium's sandbox needs this helper where ordinary users get no user namespaces, as on Ubuntu
# 24.04. Triggers of dpkg's see to the desktop entry, the icons and the file types.
chmod 4755 /opt/beambench/chrome-sandbox
