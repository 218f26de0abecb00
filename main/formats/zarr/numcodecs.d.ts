// The package's own declarations import each other without endings, which Node's resolution rejects.
interface NumcodecsCodec {
  encode(bytes: Uint8Array): Promise<Uint8Array>;
  decode(bytes: Uint8Array): Promise<Uint8Array>;
}

declare module 'numcodecs/blosc' {
  interface Settings {
    readonly cname?: string;
    readonly clevel?: number;
    readonly shuffle?: number;
    readonly blocksize?: number;
  }
  const Blosc: { readonly BITSHUFFLE: number; fromConfig(settings: Settings): NumcodecsCodec };
  export default Blosc;
}

declare module 'numcodecs/zstd' {
  const Zstd: { fromConfig(settings: { readonly level?: number }): NumcodecsCodec };
  export default Zstd;
}
