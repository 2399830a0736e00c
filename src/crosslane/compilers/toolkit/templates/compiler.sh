#!/bin/sh
exec @python@ -P -m crosslane cc --as @personality@ --toolkit @prefix@ "$@"
