// Binds a shader's variables to resources by name, and encodes its dispatch.
import { lengthOf, type Span } from '../../main/common/numbers.js';
import type { Pass } from './kernel.js';
import type { Binding, Pipeline } from './pipelines.js';
import { packUniform } from './uniforms.js';

export type Resources = Readonly<Record<string, GPUBuffer | GPUTextureView>>;

/** Some of a pass's workgroups. */
export interface Dispatch {
  readonly pass: Pass;
  readonly pipeline: Pipeline;
  readonly workgroups: Span;
}

export interface BoundDispatch extends Dispatch {
  readonly bindGroup: GPUBindGroup;
}

export interface UniformSlot {
  readonly buffer: GPUBuffer;
  readonly offset: number;
}

/** Writes the dispatch's uniforms to the slots that `placeUniform` gives. */
export function bindDispatch(
  device: GPUDevice,
  dispatch: Dispatch,
  resources: Resources,
  placeUniform: () => UniformSlot,
): BoundDispatch {
  const { pass, pipeline, workgroups } = dispatch;
  const resourceFor = ({ kind, variable }: Binding): GPUBindingResource => {
    if (kind === 'sampler') {
      return device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
    }
    if (kind === 'uniform') {
      const bytes = packUniform(variable, { ...pass.params, firstWorkgroup: workgroups.start });
      const { buffer, offset } = placeUniform();
      device.queue.writeBuffer(buffer, offset, bytes);
      return { buffer, offset, size: bytes.byteLength };
    }
    const name = pass.bind?.[variable.name] ?? variable.name;
    if (!(name in resources)) {
      throw new Error(
        `There is no buffer named ${name}, only ${Object.keys(resources).join(', ')}.`,
      );
    }
    const resource = resources[name];
    return resource instanceof GPUBuffer ? { buffer: resource } : resource;
  };
  const entries = pipeline.bindings.map((binding) => ({
    binding: binding.variable.binding,
    resource: resourceFor(binding),
  }));
  return { ...dispatch, bindGroup: device.createBindGroup({ layout: pipeline.layout, entries }) };
}

export function encodeDispatch(compute: GPUComputePassEncoder, dispatch: BoundDispatch): void {
  compute.setPipeline(dispatch.pipeline.handle);
  compute.setBindGroup(0, dispatch.bindGroup);
  const [x, y, z] = dispatch.pass.grid ?? [lengthOf(dispatch.workgroups), 1, 1];
  compute.dispatchWorkgroups(x, y, z);
}
