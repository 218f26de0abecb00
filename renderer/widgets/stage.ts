// A three.js scene that is turned with the pointer, and drawn only when something has changed.
import type { RefObject } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { useSize } from './hooks.js';

const FIELD_OF_VIEW = 28;
const SAVED_SIDE = 2048;

export const NO_WEBGL = 'This view needs WebGL 2, which is not available here.';

export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 50);
  readonly renderer: WebGLRenderer;
  /** While it is true, a view may draw more coarsely. */
  isMoving = false;
  beforeDraw: () => void = () => undefined;
  private readonly controls: OrbitControls;
  private pending: number | undefined;

  constructor(canvas: HTMLCanvasElement, eye: readonly [number, number, number]) {
    this.renderer = new WebGLRenderer({
      canvas,
      alpha: true,
      antialias: true,
      preserveDrawingBuffer: true,
    });
    this.camera.position.set(...eye);
    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener('change', () => this.redraw());
    for (const name of ['start', 'end'] as const) {
      this.controls.addEventListener(name, () => {
        this.isMoving = name === 'start';
        this.redraw();
      });
    }
    canvas.addEventListener('dblclick', () => this.controls.reset());
  }

  resize(width: number, height: number): void {
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.zoom = Math.min(this.camera.aspect, 1);
    this.camera.updateProjectionMatrix();
    this.controls.zoom0 = this.camera.zoom;
    this.redraw();
  }

  redraw(): void {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = undefined;
      this.camera.updateMatrixWorld();
      this.beforeDraw();
      this.renderer.render(this.scene, this.camera);
    });
  }

  /** A picture of the view, larger than any panel. */
  enlarged(): HTMLCanvasElement {
    const canvas = this.renderer.domElement;
    const copy = document.createElement('canvas');
    this.renderer.setPixelRatio(SAVED_SIDE / Math.max(canvas.clientWidth, canvas.clientHeight));
    this.beforeDraw();
    this.renderer.render(this.scene, this.camera);
    Object.assign(copy, { width: canvas.width, height: canvas.height });
    copy.getContext('2d')?.drawImage(canvas, 0, 0);
    this.renderer.setPixelRatio(devicePixelRatio);
    this.redraw();
    return copy;
  }

  dispose(): void {
    cancelAnimationFrame(this.pending ?? 0);
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}

/** Null if there is no WebGL. */
export function useStage(
  canvas: RefObject<HTMLCanvasElement>,
  eye: readonly [number, number, number],
): Stage | null | undefined {
  const [stage, setStage] = useState<Stage | null>();
  const { width, height } = useSize(canvas);
  useEffect(() => {
    try {
      const made = new Stage(canvas.current as HTMLCanvasElement, eye);
      setStage(made);
      return () => made.dispose();
    } catch {
      return setStage(null);
    }
  }, []);
  useEffect(() => {
    if (width * height > 0) stage?.resize(width, height);
  }, [stage, width, height]);
  return stage;
}
