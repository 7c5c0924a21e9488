import type { components, paths } from "./schema";

type Schemas = components["schemas"];
export type Assessment = Schemas["Assessment"];
export type CapacityLoop = Schemas["CapacityLoop"];
export type Cause = NonNullable<Schemas["Cause"]>;
export type Certificate = Schemas["Certificate"];
export type Cluster = Schemas["Cluster"];
export type ClusterCapacity = Schemas["ClusterCapacity"];
export type Delivery = Schemas["Delivery"];
export type Explanation = Schemas["Explanation"];
export type FailureCluster = Schemas["FailureCluster"];
export type Indicators = Schemas["Indicators"];
export type LoadEvent = Schemas["LoadEvent"];
export type Quarantine = Schemas["Quarantine"];
export type Queue = Schemas["Queue"];
export type Result = Schemas["Result"];
export type ReuseAccount = Schemas["ReuseAccount"];
export type Role = Schemas["Role"];
export type Run = Schemas["Run"];
export type RunWithRights = Schemas["RunWithRights"];
export type Session = Schemas["Session"];
export type ShardAttempt = Schemas["ShardAttempt"];
export type Test = Schemas["Test"];
export type TestHealth = Schemas["TestHealth"];
export type TestHistory = Schemas["TestHistory"];
export type Token = Schemas["Token"];
export type Triage = Schemas["Triage"];
export type Usage = Schemas["Usage"];
export type Verdict = NonNullable<Run["verdict"]>;
export type Grant = NonNullable<Session["user"]>["grants"][number];
export type Artifact = Answer<"get", "/v1/runs/{runId}/artifacts">["artifacts"][number];

export type Method = "get" | "post" | "delete";
export type Route<M extends Method> = {
  [P in keyof paths]: paths[P] extends Record<M, object> ? P : never;
}[keyof paths];

type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;

export type Input<M extends Method, P extends Route<M>> = paths[P][M] extends {
  parameters: infer Parameters;
  requestBody?: infer Body;
}
  ? Omit<Parameters, "header" | "cookie"> & { body?: Json<Body> }
  : never;

export type Answer<M extends Method, P extends Route<M>> = paths[P][M] extends {
  responses: infer All;
}
  ? Json<All[keyof All & (200 | 201 | 202)]>
  : never;
