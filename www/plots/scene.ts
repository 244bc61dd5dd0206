// Draws slices and an isosurface in a box, with three.js. This file is fetched only when a 3-D view opens.

import {
  AmbientLight,
  BoxGeometry,
  CanvasTexture,
  DirectionalLight,
  DoubleSide,
  EdgesGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  BufferGeometry,
  Float32BufferAttribute,
  PerspectiveCamera,
  Scene,
  SRGBColorSpace,
  Vector3,
  WebGLRenderer,
} from "three";
import { MarchingCubes } from "three/addons/objects/MarchingCubes.js";
import { paint, SCHEMES, shareOf } from "./scales.js";
import type { VolumeData } from "./volume.js";

/** Browsers allow few WebGL contexts, so every picture is drawn in this one and copied out. */
let renderer: WebGLRenderer | undefined;

function slice({ scheme, range }: VolumeData, { axis, share, values }: VolumeData["slices"][number]): Mesh {
  const canvas = document.createElement("canvas");
  paint(canvas, values, Math.sqrt(values.length), scheme, range);
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  const geometry = new BufferGeometry()
    .setAttribute(
      "position",
      new Float32BufferAttribute(
        corners.flatMap((corner) => corner.toSpliced(axis, 0, share)),
        3,
      ),
    )
    .setAttribute("uv", new Float32BufferAttribute(corners.flat(), 2))
    .setIndex([0, 1, 2, 0, 2, 3]);
  const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
  return new Mesh(geometry, new MeshBasicMaterial({ map, side: DoubleSide, alphaTest: 0.5 }));
}

function isosurface({ scheme, range }: VolumeData, { values, level }: NonNullable<VolumeData["surface"]>): Mesh {
  const count = Math.round(Math.cbrt(values.length));
  // The mesher leaves out its outermost nodes, so those repeat the box's faces.
  const [size, material] = [
    count + 2,
    new MeshLambertMaterial({ color: SCHEMES[scheme](shareOf(level, range)), side: DoubleSide }),
  ];
  const cubes = new MarchingCubes(size, material, false, false, 2 * values.length);
  const inner = (node: number): number => Math.min(count - 1, Math.max(0, (Math.floor(node) % size) - 1));
  cubes.field.forEach(
    (_, node) =>
      (cubes.field[node] =
        shareOf(values[inner(node) + count * (inner(node / size) + count * inner(node / size / size))], range) || 0),
  );
  cubes.isolation = shareOf(level, range);
  cubes.update();
  cubes.scale.setScalar(size / 2 / (count - 1));
  cubes.position.setScalar((size / 2 - 1) / (count - 1));
  cubes.frustumCulled = false;
  return cubes;
}

export class Picture {
  readonly #scene = new Scene();
  readonly #box = new Group();
  readonly #camera = new PerspectiveCamera(22);

  constructor(data: VolumeData) {
    const widths = new Vector3(
      ...data.axes.map(({ range: [low, high] }) => (data.isStretched ? 1 : high - low)),
    ).normalize();
    const frame = new LineSegments(
      new EdgesGeometry(new BoxGeometry().translate(0.5, 0.5, 0.5)),
      new LineBasicMaterial({ color: 0x7a869a }),
    );
    this.#box.add(
      frame,
      ...data.slices.map((own) => slice(data, own)),
      ...(data.surface ? [isosurface(data, data.surface)] : []),
    );
    this.#box.scale.copy(widths);
    this.#box.position.copy(widths).multiplyScalar(-0.5);
    const lamp = new DirectionalLight(0xffffff, 2.2);
    lamp.position.set(1, 2, 1);
    this.#camera.up.set(0, 0, 1);
    // A flat box has room to fill the picture's width.
    this.#camera.zoom = widths.z < 0.35 ? 1.2 : 1;
    this.#scene.add(this.#box, this.#camera.add(lamp), new AmbientLight(0xffffff, 1.1));
  }

  /** Draws on `pen`'s whole canvas, and gives a function from shares of the box to its pixels. */
  draw(pen: CanvasRenderingContext2D, [turn, tilt]: [number, number]): (shares: number[]) => [number, number] {
    const [{ width, height }, camera] = [pen.canvas, this.#camera];
    renderer ??= new WebGLRenderer({ alpha: true, antialias: true });
    camera.position
      .set(Math.sin(turn) * Math.cos(tilt), -Math.cos(turn) * Math.cos(tilt), Math.sin(tilt))
      .multiplyScalar(2.9);
    camera.lookAt(0, 0, 0);
    camera.aspect = width / height;
    camera.updateProjectionMatrix();
    renderer.setSize(width, height, false);
    renderer.render(this.#scene, camera);
    pen.drawImage(renderer.domElement, 0, 0);
    return (shares) => {
      const { x, y } = this.#box.localToWorld(new Vector3(...shares)).project(camera);
      return [((1 + x) * width) / 2, ((1 - y) * height) / 2];
    };
  }

  dispose(): void {
    for (const { geometry, material } of this.#box.children as Mesh<BufferGeometry, MeshBasicMaterial>[])
      [geometry, material, material.map].forEach((own) => own?.dispose());
  }
}
