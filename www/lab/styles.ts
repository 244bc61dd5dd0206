import base from "./styles/base.css";
import editor from "./styles/editor.css";
import layout from "./styles/layout.css";
import results from "./styles/results.css";

export const styles = [base, results, editor, layout].join("");
