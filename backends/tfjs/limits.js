// Makes the browser look like a lesser one. browser.py defines `limits` before this runs.
(() => {
  const without = limits.without ?? [];
  const refused = without.includes("webgl")
    ? ["webgl", "experimental-webgl", "webgl2"]
    : without.filter((it) => it === "webgl2");
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    const getContext = prototype.getContext;
    prototype.getContext = function (kind, ...options) {
      if (without.includes("fast-webgl") && options[0]?.failIfMajorPerformanceCaveat) return null;
      return refused.includes(kind) ? null : getContext.call(this, kind, ...options);
    };
  }
  if (without.includes("webgpu")) delete Navigator.prototype.gpu;
  if (without.includes("wasm")) {
    // As under a Content Security Policy without 'wasm-unsafe-eval'.
    WebAssembly.instantiate = WebAssembly.instantiateStreaming = async () => {
      throw new WebAssembly.CompileError("WebAssembly is not allowed on this page");
    };
  }
  for (const { prototype } of limits.textureLimit ? [WebGLRenderingContext, WebGL2RenderingContext] : []) {
    const getParameter = prototype.getParameter;
    prototype.getParameter = function (name) {
      return name === this.MAX_TEXTURE_SIZE ? limits.textureLimit : getParameter.call(this, name);
    };
  }
})();
