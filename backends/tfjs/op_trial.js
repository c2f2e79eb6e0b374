// Runs a program of op_program.py on a backend. Arrays travel as their bytes, in base64.
tfmatrix.trial = (() => {
  const ARRAYS = { float32: Float32Array, complex64: Float32Array, int32: Int32Array, bool: Uint8Array };

  function tensorOf([dtype, shape, text]) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    const values = new ARRAYS[dtype](bytes.buffer);
    if (dtype !== "complex64") return tf.tensor(values, shape, dtype);
    const part = (odd) => tf.tensor(values.filter((_, at) => at % 2 === odd), shape);
    return tf.complex(part(0), part(1));
  }

  async function arrayOf(tensor) {
    // A backend may give another kind of array than the dtype's. The values are what a user gets.
    const values = await tensor.data();
    const kind = values instanceof Float32Array ? Float32Array : Float64Array;
    const bytes = new Uint8Array(new kind(values).buffer);
    const pieces = [];
    for (let at = 0; at < bytes.length; at += 8192) {
      pieces.push(String.fromCharCode.apply(null, bytes.subarray(at, at + 8192)));
    }
    return [tensor.dtype, tensor.shape, kind.BYTES_PER_ELEMENT, btoa(pieces.join(""))];
  }

  return async (request) => {
    const { backend, arrays, source } = JSON.parse(request);
    if (!(await tf.setBackend(backend))) throw new Error(`tf.setBackend('${backend}') failed`);
    const made = [];
    tf.engine().startScope();
    try {
      made.push(...arrays.map(tensorOf));
      const { result, device } = await (0, eval)(source)(...made);
      made.push(...result);
      return JSON.stringify({ device, outputs: await Promise.all(result.map(arrayOf)) });
    } finally {
      tf.engine().endScope();
      tf.dispose(made);
    }
  };
})();

// Makes the backend start anew, in a fraction of the time that a fresh page takes.
tfmatrix.restart = async (backend) => {
  const factory = tf.findBackendFactory(backend);
  await tf.setBackend("cpu");
  // A damaged heap cannot be freed.
  Object.assign(tf.engine().registry[backend] ?? {}, { dispose() {} });
  tf.removeBackend(backend);
  for (const device of tfmatrix.devices.splice(0)) device.destroy();
  tf.registerBackend(backend, factory);
};
