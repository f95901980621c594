import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-5LG4CJFA.js";import"./chunk-P4XDIPOC.js";export{a as FORMATS,b as formatReport};
