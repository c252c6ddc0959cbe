export default {
  fetch: () => new Response("blue\n"),
};
