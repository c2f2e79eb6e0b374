// Runs before TensorFlow.js, and watches the browser's own APIs: where work ran, on which renderer,
// and what is allocated. tf.getBackend() is only a label, and tf.memory() the library's own account.
globalThis.tfmatrix = (() => {
  const counts = { draws: 0, dispatches: 0, reads: 0, wasmCalls: 0 };
  const renderers = new Set();
  // The textures and buffers that have not been deleted.
  const allocated = new Set();
  const contexts = new Set();
  const devices = [];
  // The API that has worked since data was last read back from the GPU.
  let working = null;
  let largestTexture = 0;

  // Wraps a method. `seen` gets the result, the object and the arguments. Returns the original.
  function after(type, name, seen) {
    const original = type?.prototype[name];
    if (!original) return null;
    type.prototype[name] = function (...given) {
      const result = original.apply(this, given);
      seen(result, this, given);
      return result;
    };
    return original;
  }

  function webglName(gl) {
    const info = gl.getExtension("WEBGL_debug_renderer_info");
    return (info && gl.getParameter(info.UNMASKED_RENDERER_WEBGL)) || "an unnamed renderer";
  }

  function webgpuName({ info, isFallbackAdapter }) {
    const isFallback = isFallbackAdapter || info?.isFallbackAdapter;
    const words = [info?.vendor, info?.architecture, info?.description, isFallback && "fallback"];
    return words.filter(Boolean).join(" ") || "an unnamed adapter";
  }

  function readBack() {
    counts.reads++;
    working = null;
  }

  function sawContext(gl) {
    if (!gl?.drawElements || contexts.has(gl)) return;
    contexts.add(gl);
    renderers.add(webglName(gl));
  }

  const getContext = after(HTMLCanvasElement, "getContext", sawContext);
  after(OffscreenCanvas, "getContext", sawContext);
  for (const type of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of ["drawElements", "drawArrays"]) {
      after(type, name, () => (counts.draws++, (working = "webgl")));
    }
    after(type, "readPixels", readBack);
    after(type, "createTexture", (texture) => allocated.add(texture));
    after(type, "deleteTexture", (_, gl, [texture]) => allocated.delete(texture));
    for (const name of ["texImage2D", "texStorage2D"]) {
      after(type, name, (_, gl, given) => {
        const sides = given.slice(3, 5).filter(Number.isInteger);
        if (given.length !== 6) largestTexture = Math.max(largestTexture, ...sides);
      });
    }
  }
  const { GPUAdapter, GPUBuffer, GPUComputePassEncoder, GPUDevice } = globalThis;
  after(GPUAdapter, "requestDevice", (promise, adapter) => {
    renderers.add(webgpuName(adapter));
    promise.then((device) => devices.push(device), () => {});
  });
  after(GPUComputePassEncoder, "dispatchWorkgroups", () => (counts.dispatches++, (working = "webgpu")));
  after(GPUDevice, "createBuffer", (buffer) => allocated.add(buffer));
  after(GPUBuffer, "destroy", (_, buffer) => allocated.delete(buffer));
  after(GPUBuffer, "mapAsync", (_, buffer, [mode]) => mode === GPUMapMode.READ && readBack());
  // A synchronous read from WebGPU goes through a canvas.
  after(OffscreenCanvasRenderingContext2D, "getImageData", readBack);

  for (const name of ["instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[name];
    const counted = (it) => (typeof it === "function" ? (...given) => (counts.wasmCalls++, it(...given)) : it);
    WebAssembly[name] = async (...given) => {
      const result = await original(...given);
      if (!result.instance) return result;
      const entries = Object.entries(result.instance.exports).map(([key, it]) => [key, counted(it)]);
      return { module: result.module, instance: { exports: Object.fromEntries(entries) } };
    };
  }

  // An op that reads its input back and computes on the CPU draws too, but only before that read.
  async function watch(op) {
    const before = { ...counts };
    working = null;
    const result = await op();
    const [draws, dispatches, reads, wasmCalls] = Object.keys(counts).map((it) => counts[it] - before[it]);
    return { result, device: working ?? (wasmCalls ? "wasm" : "cpu"), draws, dispatches, reads };
  }

  return {
    watch,
    contexts,
    devices,
    allocated: () => allocated.size,
    largestTexture: () => largestTexture,

    async run(op) {
      const { result, ...where } = await watch(op);
      return { ...where, value: await result.array() };
    },

    // For page.py. An error is returned as text, so that it has none of playwright's words.
    async answer(code, argument) {
      try {
        const found = (0, eval)(code);
        const value = await (typeof found === "function" ? found(argument) : found);
        return { value, renderers: [...renderers] };
      } catch (error) {
        return { error: String(error?.message ?? error), renderers: [...renderers] };
      }
    },

    // Loads a script. Gives what went wrong, or "".
    load: (url) =>
      new Promise((resolve) => {
        globalThis.onerror = (message) => resolve(message);
        const onload = () => resolve("");
        const onerror = () => resolve("the package has no such file");
        document.head.append(Object.assign(document.createElement("script"), { src: url, onload, onerror }));
      }),

    // What the browser offers, or "". Asking is no use of it, and so no evidence.
    webglRenderer() {
      const gl = getContext.call(document.createElement("canvas"), "webgl");
      return gl ? webglName(gl) : "";
    },
    async webgpuRenderer() {
      const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
      return adapter ? webgpuName(adapter) : "";
    },
    useWebgl() {
      const gl = document.createElement("canvas").getContext("webgl");
      return gl ? webglName(gl) : "";
    },
  };
})();
