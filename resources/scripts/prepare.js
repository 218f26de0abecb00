// npm runs this before it packs beambench or installs it from git, and after every install here.
// What follows `npm ci` makes the kind of build that it needs.
if (process.env.npm_command !== 'ci') await import('./build.js');
