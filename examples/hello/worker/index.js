export default {
  fetch(request, env) {
    return new Response(`Hello from ${env.PLACE}!\n`);
  },
};
