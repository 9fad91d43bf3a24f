// Gives the page in Chromium the two functions of Tauri's that it uses. They go through the relay to the real window.
{
  const [calls, waiting, listeners] = [[], new Map(), []];
  const send = (call) =>
    new Promise((resolve, reject) => {
      // A reply may still be on its way to the page as it was before a reload, so ids are never used twice.
      const id = crypto.randomUUID();
      waiting.set(id, { resolve, reject });
      calls.push({ id, ...call });
    });
  const listen = (event, hear) => listeners.push({ event, hear }) && send({ event });
  window.__TAURI__ = { core: { invoke: (command, message) => send({ command, message }) }, event: { listen } };

  const exchange = async () => {
    const answers = await (await fetch("/relay", { method: "POST", body: JSON.stringify(calls.splice(0)) })).json();
    if (!answers) return;
    for (const { id, value, error, event, payload } of answers) {
      for (const listener of listeners) if (listener.event === event) listener.hear({ payload });
      if (error === undefined) waiting.get(id)?.resolve(value);
      else waiting.get(id)?.reject(error);
      waiting.delete(id);
    }
    setTimeout(exchange, 15);
  };
  exchange();
}
