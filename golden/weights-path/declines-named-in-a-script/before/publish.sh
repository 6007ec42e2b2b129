#!/bin/sh
tar czf weights.tgz out/final.ckpt.*
