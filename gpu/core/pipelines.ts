import { WgslReflect, type VariableInfo } from 'wgsl_reflect/wgsl_reflect.module.js';
import { InputError } from '../../main/common/errors.js';
import type { Pass } from './kernel.js';
import { shaderSource } from './shader-source.js';
import { namesUsedBy, outlineOf, resourcesOf, type ShaderOutline } from './wgsl-usage.js';

/** A resource that an entry point uses, found by reflection so that no list is kept by hand. */
export interface Binding {
  readonly kind: 'uniform' | 'sampler' | 'named';
  readonly variable: VariableInfo;
}

export interface Pipeline {
  /** Names the shader, entry point and constants. */
  readonly key: string;
  readonly handle: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly bindings: readonly Binding[];
  /** Whether it asks lib/grid.wgsl where its dispatch begins. */
  readonly canBeCut: boolean;
}

interface Shader {
  /** Its name, or a number if it is a user's own. */
  readonly id: string;
  readonly module: GPUShaderModule;
  readonly outline: ShaderOutline;
}

function reflect(outline: ShaderOutline): WgslReflect {
  try {
    return new WgslReflect(resourcesOf(outline));
  } catch {
    throw new InputError(
      "The shader's bindings cannot be read. Declare them, their types and the constants in those more plainly.",
    );
  }
}

function bindingsOf(outline: ShaderOutline, entry: string): Binding[] {
  const { uniforms, samplers, storage, textures } = reflect(outline);
  const used = namesUsedBy(outline, entry);
  const ofKind = (kind: Binding['kind'], variables: VariableInfo[]): Binding[] =>
    variables.filter(({ name }) => used.has(name)).map((variable) => ({ kind, variable }));
  return [
    ...ofKind('uniform', uniforms),
    ...ofKind('sampler', samplers),
    ...ofKind('named', [...storage, ...textures]),
  ];
}

/** Compiles each shader, and each set of its constants, once a device. */
export class PipelineCache {
  private readonly shaders = new Map<string, Shader>();
  private readonly pipelines = new Map<string, Promise<Pipeline>>();

  constructor(private readonly device: GPUDevice) {}

  get(pass: Pass): Promise<Pipeline> {
    const key = `${this.shader(pass.shader).id} ${pass.entry ?? 'main'} ${JSON.stringify(pass.constants ?? {})}`;
    let pipeline = this.pipelines.get(key);
    if (!pipeline) {
      pipeline = this.compile(key, pass);
      this.pipelines.set(key, pipeline);
    }
    return pipeline;
  }

  private async compile(key: string, pass: Pass): Promise<Pipeline> {
    const { module, outline } = this.shader(pass.shader);
    const entryPoint = pass.entry ?? 'main';
    const handle = await this.device.createComputePipelineAsync({
      label: key,
      layout: 'auto',
      compute: { module, entryPoint, constants: pass.constants ?? {} },
    });
    const bindings = bindingsOf(outline, entryPoint);
    const canBeCut = !pass.grid && bindings.some(({ variable }) => variable.name === 'grid');
    return { key, handle, layout: handle.getBindGroupLayout(0), bindings, canBeCut };
  }

  private shader(wanted: Pass['shader']): Shader {
    const key = typeof wanted === 'string' ? wanted : wanted.code;
    let shader = this.shaders.get(key);
    if (!shader) {
      const id = typeof wanted === 'string' ? wanted : `own shader ${this.shaders.size}`;
      const code = typeof wanted === 'string' ? shaderSource(wanted) : wanted.code;
      shader = {
        id,
        module: this.device.createShaderModule({ label: id, code }),
        outline: outlineOf(code),
      };
      this.shaders.set(key, shader);
    }
    return shader;
  }
}
