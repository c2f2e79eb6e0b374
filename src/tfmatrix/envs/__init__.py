"""Makes environments: interpreters, installs, and the diagnosis of a broken one."""
