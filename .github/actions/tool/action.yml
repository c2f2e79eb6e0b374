name: Install tfmatrix
description: Puts Python and the checkout's tfmatrix on PATH.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        cache: ${{ runner.environment == 'github-hosted' && 'pip' || '' }}
        cache-dependency-path: pyproject.toml
    - name: Install
      shell: bash
      run: python -m pip install --quiet --editable .
