import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{g as r}from"./chunk-5ZIVRGSA.js";import{f as o}from"./chunk-YW74HQQW.js";var m=256*1024,s="kubectl.kubernetes.io/last-applied-configuration";function l(t,a){let n=Object.entries(r(t)).filter(([f])=>f!==s),i={...o(t,"metadata"),namespace:a,annotations:Object.fromEntries(n)},e=JSON.stringify({...t,metadata:i}),c=5*(e.match(/[<>&]/g)?.length??0)+3*(e.match(/[\u2028\u2029]/g)?.length??0);return Buffer.byteLength(`${n.flat().join("")}${s}${e}
`)+c}export{m as a,s as b,l as c};
