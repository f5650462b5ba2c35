apiVersion: v2
name: widget
description: A controller and its monitor, with values that can break the scrape
version: 0.1.0
