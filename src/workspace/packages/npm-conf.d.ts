declare module "@pnpm/npm-conf/lib/defaults.js" {
  const config: { defaults: { registry: string; globalconfig: string } };
  export default config;
}
