// The package's main file is CommonJS inside an ES package, and its types do not resolve under
// NodeNext. These are the parts of its ES build that are used.
declare module 'wgsl_reflect/wgsl_reflect.module.js' {
  export interface MemberInfo {
    readonly name: string;
    readonly offset: number;
    /** An array's `format` is the type of its elements. */
    readonly type: {
      readonly name: string;
      getTypeName(): string;
      readonly format?: MemberInfo['type'] | null;
      readonly members?: MemberInfo[];
    };
  }

  export interface VariableInfo {
    readonly name: string;
    readonly binding: number;
    readonly size: number;
    readonly access: string;
    readonly type: MemberInfo['type'];
    readonly members: MemberInfo[] | null;
  }

  export class WgslReflect {
    constructor(code: string);
    readonly storage: VariableInfo[];
    readonly textures: VariableInfo[];
    readonly uniforms: VariableInfo[];
    readonly samplers: VariableInfo[];
  }
}
