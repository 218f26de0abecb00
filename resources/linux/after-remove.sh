#!/bin/sh
# Nothing is left to undo. Without this file, electron-builder would add a script of its own.
set -e
