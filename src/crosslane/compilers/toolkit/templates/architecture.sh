#!/bin/sh
# Builds pass this name to --offload-arch. It is that of a card with 32 threads to a warp.
echo gfx1100
