// sqlite3 takes its headers' folder from node-addon-api as an absolute path, which make cuts at the
// first space. In such a folder, this has it give the relative one, as newer modules ask for.
const { appendFileSync, readFileSync } = require('node:fs');
const { dirname } = require('node:path');

const MENDING = '\nmodule.exports.include = module.exports.include_dir;\n';

function addonApi() {
  try {
    const paths = [dirname(require.resolve('sqlite3/package.json'))];
    return require.resolve('node-addon-api', { paths });
  } catch {
    return undefined;
  }
}

const index = process.platform === 'win32' ? undefined : addonApi();
if (index?.includes(' ') && !readFileSync(index, 'utf8').endsWith(MENDING))
  appendFileSync(index, MENDING);
