"""What all emulated drivers share: machines, the trace and the build. Runs on Python 3.7."""
