// Generated from Rust by src/generated.rs. Do not edit.

export const LIMITS = {
  "jsonBytes": 32000000,
  "modelBytes": 700000000,
  "rasterBytes": 64000000,
  "evaluationPoints": 16000000,
  "recordNumbers": [
    7,
    39
  ],
  "ensembleBytes": 500000000,
  "printedValues": 2000000,
  "pipelineChanges": 100
};
