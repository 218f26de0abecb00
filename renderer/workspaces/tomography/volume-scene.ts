// A reduced volume in three.js: ray-marched, as its maximum intensity, or cut by three planes.
import {
  BackSide,
  BoxGeometry,
  BufferGeometry,
  Color,
  Data3DTexture,
  DataTexture,
  DataUtils,
  DoubleSide,
  EdgesGeometry,
  GLSL3,
  Group,
  HalfFloatType,
  LinearFilter,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  RedFormat,
  ShaderMaterial,
  Vector2,
  Vector3,
  type ShaderMaterialParameters,
} from 'three';
import type { Replies, Vector } from '../../../main/bridge/replies.js';
import { clamp } from '../../../main/common/numbers.js';
import { themeColour } from '../../state.js';
import { colourTable, LEVELS } from '../../widgets/colour-maps.js';
import type { Contrast } from '../../widgets/contrast.js';
import type { Stage } from '../../widgets/stage.js';
import { PLANE_SHADER, RAY_SHADER, VERTEX_SHADER } from './volume-shaders.js';

const TRANSFER_STEPS = 1024;
/** A volume of a few slices is drawn at least this thick, so that it can be seen from the side. */
const THINNEST = 0.02;
const COARSER_WHILE_MOVING = 2.5;

export type Mode = 'rays' | 'maximum' | 'planes';
export type Level = Replies['level'];

export interface Appearance {
  readonly mode: Mode;
  readonly contrast: Contrast;
  /** At evenly spaced places across the window. */
  readonly opacities: readonly number[];
  /** In the unit cube: column, row and slice. */
  readonly cursor: Vector;
  readonly clipLow: Vector;
  readonly clipHigh: Vector;
}

function transferTable({ contrast, opacities }: Appearance, table: Uint8Array): void {
  const { window, forward } = contrast;
  const colours = colourTable(contrast.map);
  for (let step = 0; step < TRANSFER_STEPS; step++) {
    const value = window[0] + ((window[1] - window[0]) * step) / (TRANSFER_STEPS - 1);
    const level = clamp(
      (forward(value) - forward(window[0])) / (forward(window[1]) - forward(window[0])),
      0,
      1,
    );
    const colour = 4 * Math.round((LEVELS - 1) * level);
    const along = level * (opacities.length - 1);
    const [below, above] = [opacities[Math.floor(along)], opacities[Math.ceil(along)]];
    table.set(
      [...colours.subarray(colour, colour + 3), 255 * (below + (above - below) * (along % 1))],
      4 * step,
    );
  }
}

function planesThrough([x, y, z]: Vector): Vector3[] {
  const square = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 0],
    [1, 1],
    [0, 1],
  ];
  return [
    ...square.map(([a, b]) => new Vector3(x, a, b)),
    ...square.map(([a, b]) => new Vector3(a, y, b)),
    ...square.map(([a, b]) => new Vector3(a, b, z)),
  ];
}

export class VolumeScene {
  private readonly group = new Group();
  private readonly table = new Uint8Array(4 * TRANSFER_STEPS);
  private readonly transfer = new DataTexture(this.table, TRANSFER_STEPS, 1);
  private readonly voxels: Data3DTexture;
  private readonly uniforms = {
    window: { value: new Vector2() },
    clipLow: { value: new Vector3() },
    clipHigh: { value: new Vector3() },
    eye: { value: new Vector3() },
    stepLength: { value: 1 },
    takesMaximum: { value: false },
  };
  private readonly rays: Mesh<BufferGeometry, ShaderMaterial>;
  private readonly planes: Mesh<BufferGeometry, ShaderMaterial>;
  private readonly outline: LineSegments<BufferGeometry, LineBasicMaterial>;

  /** `sides` are the whole volume's width, height and depth. Values are stored relative to `extent`. */
  constructor(
    private readonly stage: Stage,
    { width, height, depth, values }: Level,
    sides: Vector,
    private readonly extent: Contrast['extent'],
  ) {
    const halves = new Uint16Array(values.length);
    for (let index = 0; index < values.length; index++) {
      halves[index] = DataUtils.toHalfFloat(clamp(this.stored(values[index]) || 0, -1e3, 1e3));
    }
    this.voxels = new Data3DTexture(halves, width, height, depth);
    Object.assign(this.voxels, { format: RedFormat, type: HalfFloatType, unpackAlignment: 1 });
    for (const texture of [this.voxels, this.transfer]) {
      Object.assign(texture, {
        minFilter: LinearFilter,
        magFilter: LinearFilter,
        needsUpdate: true,
      });
    }

    const proportions = new Vector3(
      ...sides.map((side) => Math.max(side / Math.max(...sides), THINNEST)),
    );
    const uniforms = {
      ...this.uniforms,
      voxels: { value: this.voxels },
      transfer: { value: this.transfer },
      proportions: { value: proportions },
      voxel: { value: new Vector3(1 / width, 1 / height, 1 / depth) },
    };
    const material = (more: ShaderMaterialParameters): ShaderMaterial =>
      new ShaderMaterial({ glslVersion: GLSL3, vertexShader: VERTEX_SHADER, uniforms, ...more });
    const cube = new BoxGeometry().translate(0.5, 0.5, 0.5);
    this.rays = new Mesh(
      cube,
      material({
        fragmentShader: RAY_SHADER,
        side: BackSide,
        transparent: true,
        premultipliedAlpha: true,
        depthTest: false,
      }),
    );
    this.planes = new Mesh(
      new BufferGeometry(),
      material({ fragmentShader: PLANE_SHADER, side: DoubleSide }),
    );
    this.planes.frustumCulled = false;
    this.outline = new LineSegments(new EdgesGeometry(cube), new LineBasicMaterial());

    // Rows run towards the viewer and slices downwards, as in the detector's images.
    this.group.scale.set(proportions.x, -proportions.y, -proportions.z);
    this.group.position.copy(this.group.scale).multiplyScalar(-0.5);
    this.group.add(this.rays, this.planes, this.outline).updateMatrixWorld();
    stage.scene.add(this.group);
    stage.beforeDraw = (): void => {
      this.group.worldToLocal(this.uniforms.eye.value.copy(stage.camera.position));
      this.uniforms.stepLength.value =
        (stage.isMoving ? COARSER_WHILE_MOVING : 0.8) / Math.max(width, height, depth);
    };
  }

  show(appearance: Appearance): void {
    const { mode, contrast, cursor, clipLow, clipHigh } = appearance;
    transferTable(appearance, this.table);
    this.transfer.needsUpdate = true;
    this.uniforms.window.value.set(
      this.stored(contrast.window[0]),
      this.stored(contrast.window[1]),
    );
    this.uniforms.clipLow.value.set(...clipLow);
    this.uniforms.clipHigh.value.set(...clipHigh);
    this.uniforms.takesMaximum.value = mode === 'maximum';
    this.rays.visible = mode !== 'planes';
    this.planes.visible = mode === 'planes';
    this.planes.geometry.setFromPoints(planesThrough(cursor));
    this.outline.material.color = new Color(themeColour('faint'));
    this.stage.redraw();
  }

  dispose(): void {
    this.stage.scene.remove(this.group);
    for (const { geometry, material } of [this.rays, this.planes, this.outline]) {
      geometry.dispose();
      material.dispose();
    }
    this.voxels.dispose();
    this.transfer.dispose();
  }

  private stored(value: number): number {
    return (value - this.extent[0]) / (this.extent[1] - this.extent[0]);
  }
}
