import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as a,c as b,d as c,e as d}from"./chunk-MRNC3FF7.js";import"./chunk-UB34I3T5.js";import"./chunk-M7N4UTOS.js";import"./chunk-5DELIALC.js";import"./chunk-6VXXVCW5.js";import"./chunk-P4XDIPOC.js";export{c as familyOf,a as openRepo,b as repoOver,d as textOrNothing};
