# yaml-language-server: $schema=src/tfmatrix/schemas/matrix.schema.json
# The one place that defines environments and machines. After a change: tfmatrix matrix --write
schema: 1

environments:
  cpu:
    backend: cpu
    python: "3.12"
    packages: [tensorflow-cpu==2.22.0]
    platforms: [linux-x86_64, windows-x86_64]
    runners: [linux, windows]

  cuda:
    backend: cuda
    python: "3.12"
    packages: [tensorflow==2.22.0]
    hardware_packages: ["tensorflow[and-cuda]==2.22.0"]
    runners: [linux, nvidia]

  dml:
    backend: dml
    python: "3.10"
    packages:
      - tensorflow-directml-plugin==0.4.0.dev230202
      - tensorflow-cpu==2.10.0
      - numpy<2
    platforms: [linux-x86_64, windows-x86_64]
    runners: [linux, windows, directml]

  dml1:
    backend: dml1
    python: "3.7"
    packages: [tensorflow-directml==1.15.8, protobuf<3.21]
    platforms: [linux-x86_64, windows-x86_64]

  # The control for dml: the same TensorFlow without the plugin.
  cpu-tf210:
    backend: cpu
    python: "3.10"
    packages: [tensorflow-cpu==2.10.0, numpy<2]
    platforms: [linux-x86_64, windows-x86_64]
    scheduled: true

  cuda-tf215:
    backend: cuda
    python: "3.10"
    packages: [tensorflow==2.15.1]
    hardware_packages: ["tensorflow[and-cuda]==2.15.1"]
    scheduled: true

  cuda-tf217:
    backend: cuda
    python: "3.12"
    packages: [tensorflow==2.17.1]
    hardware_packages: ["tensorflow[and-cuda]==2.17.1"]
    scheduled: true

  cuda-tf220:
    backend: cuda
    python: "3.12"
    packages: [tensorflow==2.20.0]
    hardware_packages: ["tensorflow[and-cuda]==2.20.0"]
    scheduled: true

  cuda-tf221:
    backend: cuda
    python: "3.12"
    packages: [tensorflow==2.21.0]
    hardware_packages: ["tensorflow[and-cuda]==2.21.0"]
    scheduled: true

  cuda-nightly:
    backend: cuda
    python: "3.12"
    packages: [tf-nightly]
    hardware_packages: ["tf-nightly[and-cuda]"]
    scheduled: true
    floating: true

  # Needs Chromium: docs/tensorflow-js.md.
  tfjs:
    backend: tfjs
    python: "3.12"
    packages:
      - "@tensorflow/tfjs@4.22.0"
      - "@tensorflow/tfjs-backend-wasm@4.22.0"
      - "@tensorflow/tfjs-backend-webgpu@4.22.0"
    scheduled: true

runners:
  linux: {runs_on: ubuntu-24.04}
  # Its only adapter is a software one, which DirectML refuses.
  windows: {runs_on: windows-2025, devices: none}
  # Used only where a repository opts in: docs/github-actions.md.
  nvidia: {runs_on: [self-hosted, linux, nvidia], require: hardware}
  directml: {runs_on: [self-hosted, windows, directml], require: hardware}

# The GPUs have little memory on purpose: the more TensorFlow reserves, the longer it takes to start.
machines:
  h100:
    driver: {version: "580.178.04", cuda: 13000}
    cards:
      - name: NVIDIA H100 80GB HBM3
        memory_bytes: 85017493504
        capability: "9.0"
        multiprocessors: 132
        bus_id: "0000:00:06.0"
        context_bytes: 552402944
        # As recorded: clocks, error correction, memory bus, cache, float64 rate, fabric, PCI ids.
        attributes:
          {"13": 1980000, "32": 1, "36": 2619000, "37": 5120, "38": 52428800, "87": 2,
           "108": 32768000, "128": 1, "139": 590352606, "140": 381751518}

  two-gpus:
    cards:
      - &ampere {name: NVIDIA GeForce RTX 3080, memory_mib: 2560, capability: "8.6", multiprocessors: 68}
      - &turing {name: NVIDIA Tesla T4, memory_mib: 2048, capability: "7.5", multiprocessors: 40}

  three-gpus:
    cards:
      - *ampere
      - *turing
      - &volta {name: NVIDIA TITAN V, memory_mib: 1792, capability: "7.0", multiprocessors: 80}

  # The two GPUs of the DirectML FAQ. Like real adapters, they can also use shared system memory.
  faq:
    cards:
      - {<<: *volta, shared_memory_mib: 4096}
      - {name: AMD Radeon RX 5700 XT, vendor: amd, memory_mib: 1024, shared_memory_mib: 4096}

  eight-identical:
    cards: [*turing, *turing, *turing, *turing, *turing, *turing, *turing, *turing]

  # The rest are for rules about one unusual GPU or driver.
  large-gpu:
    cards: [{<<: *ampere, memory_mib: 8192}]
  old-card-first:
    cards:
      - &kepler {name: NVIDIA GeForce GTX 680, memory_mib: 2048, capability: "3.0", multiprocessors: 8}
      - *turing
  old-card-last:
    cards: [*turing, *kepler]
  small-card-first:
    cards:
      - &small {name: NVIDIA Quadro P620, memory_mib: 2048, capability: "6.1", multiprocessors: 4}
      - *turing
  small-card-last:
    cards: [*turing, *small]
  fast-card-in-a-later-slot:
    cards:
      - {<<: *ampere, bus_id: "0000:65:00.0"}
      - {<<: *turing, bus_id: "0000:17:00.0"}
  no-peer-access:
    cards: [{<<: *ampere, peer_access: false}, {<<: *turing, peer_access: false}]
  no-virtual-memory:
    cards: [{<<: *turing, virtual_memory: false}]
  no-nvml:
    driver: {nvml: false}
    cards: [*turing]
  amd-only:
    cards: [{name: AMD Radeon RX 5700 XT, vendor: amd, memory_mib: 1024}]
  software-adapter-only:
    cards:
      - &warp {name: Microsoft Basic Render Driver, vendor: microsoft, memory_mib: 256, software: true}
  software-adapter-last:
    cards: [*turing, *warp]
  integrated-adapter-first:
    cards:
      - {name: Intel(R) UHD Graphics 630, vendor: intel, memory_mib: 128, shared_memory_mib: 2048, integrated: true}
      - *turing
  integrated-adapter-only:
    cards:
      - {name: AMD Radeon(TM) Graphics, vendor: amd, memory_mib: 512, shared_memory_mib: 2048, integrated: true}
  broken-adapter-first:
    cards: [{<<: *volta, unusable: true}, *turing]
