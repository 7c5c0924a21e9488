const server = process.env.ASSAY_SERVER ?? "http://127.0.0.1:8080";

export default {
  logLevel: "warn",
  build: {
    target: "es2022",
    modulePreload: false,
    reportCompressedSize: false,
    rollupOptions: {
      onwarn(warning, warn) {
        // The libraries' "use client" means nothing without a server that renders.
        if (warning.code !== "MODULE_LEVEL_DIRECTIVE") warn(warning);
      },
    },
  },
  server: { proxy: { "/v1": { target: server }, "/auth": { target: server } } },
};
