// WebKit decodes a JPEG on the thread that asks for it, so the page asks here. See ui/src/frames/decoder.rs.
onmessage = async ({ data: [turn, jpeg] }) => {
  const bitmap = await createImageBitmap(jpeg).catch(() => null);
  postMessage([turn, bitmap], bitmap ? [bitmap] : []);
};
