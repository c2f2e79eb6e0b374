schema: 1
backends: [itex]
environments:
  itex:
    backend: itex
    python: "3.10"
    packages: [tensorflow==2.15.1, "intel-extension-for-tensorflow[cpu]==2.15.0.0"]
