use super::{Lanes, check};

#[test]
fn a_new_required_parameter_breaks_calls_by_any_route() {
    check(
        r#"
//- tsconfig.json
{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // with a comment
//- src/db.ts
-export function connect(url: string) {}
+export function connect(url: string, timeout: number) {}
-export const arrow = (a: number) => a;
+export const arrow = (a: number, b: number) => a;
-export default function main() {}
+export default function main(name: string) {}
//- src/index.ts
export * from "./db";
export * as all from "./db";
export { connect as dial } from "./db.js";
//- src/view.tsx
>import start, { connect, arrow as bow } from "./db";
>import * as db from "@/db";
>import { dial, all, arrow } from ".";
>connect("a"); !! connect: it does not give `timeout`
>db.connect("a"); !! connect: it does not give `timeout`
>dial("a"); !! connect: it does not give `timeout`
>all.connect("a"); !! connect: it does not give `timeout`
>arrow(1); !! arrow: it does not give `b`
>const View = () => <p>{bow(1)}</p>; !! arrow: it does not give `b`
>start(); !! main: it does not give `name`
"#,
    );
}

#[test]
fn compatible_changes_and_look_alikes_are_quiet() {
    check(
        r#"
//- db.ts
-export function optional(a: number) {}
+export function optional(a: number | string, b?: number, c = 1, ...rest: number[]) {}
-export function grown(a: number) {}
+export function grown(a: number, b: number) {}
-export function listed() {}
+function listed() {}
+export { listed };
-export function gone() {}
//- main.ts
>import { optional, grown, listed } from "./db";
>import { gone } from "db";
>optional(1), grown(1, 2), grown(...pair), listed(), gone(), "grown(1)"; // grown(1)
>function run(grown: any, pool) { grown(1); pool.grown(1); }
"#,
    );
}

#[test]
fn members_types_and_implementations_count() {
    check(
        r#"
//- db.ts
export class Pool {
-  constructor(private size: number) {}
+  constructor(url: string) {}
-  acquire() {}
+  acquire(timeout: number) {}
>  run() {
>    this.acquire(); !! Pool.acquire: it does not give `timeout`
>    return () => this.size; !! Remove Pool.size
>  }
>  other() { return function () { this.acquire(); }; }
}
export interface Store {
  get(): void;
+  put(): void;
+  flush?(): void;
}
export enum Color {
  Red,
-  Blue,
}
-export type Old = { a: number };
+export type New = { a: number };
-export function hidden() {}
+function hidden() {}
//- main.ts
>import { Pool, Store, Color } from "./db";
>import type { Old } from "./db"; !! Rename Old
>import { hidden } from "./db"; !! hidden: it is private now
>new Pool(1); !! Pool.constructor: `url` has another type now
>const run = (pool: Pool) => pool.acquire(); !! Pool.acquire: it does not give `timeout`
>Color.Blue; !! Remove Color.Blue
>class Disk implements Store { get() {} } !! Store: it does not implement `put`
>class Full implements Store { get() {} put() {} }
"#,
    );
}

#[test]
fn javascript_parameters_are_required_unless_the_function_does_without() {
    check(
        r#"
//- db.js
-function connect(url) {}
+function connect(url, timeout) {}
-function lenient(url) {}
+function lenient(url, options) { options = options || {}; }
-function fewer(a, b) {}
+function fewer(a) {}
-exports.gone = function () {};
module.exports = { connect, lenient, fewer };
//- main.js
>const db = require("./db");
>const { connect, connect: dial } = require("./db");
>connect("a"); !! connect: it does not give `timeout`
>dial("a"); !! connect: it does not give `timeout`
>db.connect("a"); !! connect: it does not give `timeout`
>db.gone(); !! Remove gone
>db.lenient("a"), db.fewer(1, 2);
"#,
    );
}

#[test]
fn a_default_inside_a_destructured_parameter_stays_home() {
    let lanes = Lanes::new(
        r#"
//- db.ts
-export function connect({ password = "old secret" }) {}
+export function connect({ password = "new secret" }, [pin = 4711], retries: number) {}
"#,
    );
    let shared = serde_json::to_string(&lanes.their_summary().without_values()).unwrap();
    assert!(shared.contains("retries") && !shared.contains("secret") && !shared.contains("4711"), "{shared}");
}
