apiVersion: v2
name: bare
version: 0.1.0
