# `npm run docs` writes this file from the job schemas. Do not edit it.
