// `npm run build` makes `bundle.js` from `exports.js`.
import source = require('./exports');
export = source;
