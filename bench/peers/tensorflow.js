// One Adam step on Poisson's equation in TensorFlow.js, on its wasm backend. The Laplacian is carried forward by hand.

import { createRequire } from "node:module";
import { resolve } from "node:path";
import { HOME } from "./install.js";

/**
 * The least milliseconds of three runs.
 * @param {{ layers: number[], interior: number, boundary: number, steps: number }} job
 */
export async function tensorflowStep({ layers, interior, boundary, steps }) {
  const load = createRequire(resolve(HOME, "index.js"));
  const tf = load("@tensorflow/tfjs");
  load("@tensorflow/tfjs-backend-wasm");
  await tf.setBackend("wasm");
  const widths = [2, ...layers, 1];
  const weights = widths
    .slice(1)
    .map((width, index) => [tf.randomNormal([widths[index], width], 0, width ** -0.5), tf.zeros([width])])
    .map((pair) => pair.map((own) => tf.variable(own)));
  const [inside, edge] = [interior, boundary].map((count) => tf.randomUniform([count, 2], -1, 1));
  const [matrix, bias] = weights[layers.length];
  const loss = () => {
    let [a, b] = [inside, edge];
    let [byX, byY, laplacian] = [
      [1, 0],
      [0, 1],
      [0, 0],
    ].map((row) => tf.tensor([row]));
    for (const [own, shift] of weights.slice(0, -1)) {
      [a, b] = [a, b].map((values) => tf.tanh(tf.add(tf.matMul(values, own), shift)));
      [byX, byY, laplacian] = [byX, byY, laplacian].map((values) => tf.matMul(values, own));
      const [slope, bend] = [tf.sub(1, tf.square(a)), tf.mul(a, tf.mul(2, tf.add(tf.square(byX), tf.square(byY))))];
      [byX, byY, laplacian] = [byX, byY, tf.sub(laplacian, bend)].map((values) => tf.mul(slope, values));
    }
    const residuals = [tf.sub(tf.matMul(laplacian, matrix), 1), tf.add(tf.matMul(b, matrix), bias)];
    return tf.addN(residuals.map((own) => tf.mean(tf.square(own))));
  };
  const adam = tf.train.adam(1e-3);
  const once = () => {
    const start = performance.now();
    for (let step = 0; step < steps; step++) adam.minimize(loss);
    return (performance.now() - start) / steps;
  };
  return Math.min(once(), once(), once());
}
