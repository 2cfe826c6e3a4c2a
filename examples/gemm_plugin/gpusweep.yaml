plugin_paths: [build/plugins]
