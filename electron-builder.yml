# The installers. `npm run dist` builds those of the system it runs on; see docs/install.md.
appId: org.beambench.workbench
productName: beambench
copyright: The beambench authors
directories:
  output: release
  buildResources: resources
extraMetadata:
  main: dist/desktop/main.cjs
  desktopName: beambench.desktop
  homepage: file:///usr/share/doc/beambench/manual/
publish: null
electronLanguages: [en-US, en]
# SQLite and Dawn are Node-API modules, which load in Node and Electron as they are.
npmRebuild: false

# These draw the icon, and add Node, the command, Python's wheel and the third-party notices.
beforePack: resources/installer/before-pack.js
afterPack: resources/installer/after-pack.js

files:
  - dist/**
  - docs/**
  - shaders/**/*.wgsl
  - LICENSE
  - README.md
  - '!dist/renderer'
  - '!dist/lib/renderer'
  - '!**/*.{map,ts,mts,cts}'
  - '!node_modules/webgpu/build'
  - '!node_modules/webgpu/dist/!(${platform}-${arch}|${platform}-universal){,/**}'
  - '!node_modules/h5wasm/{src,dist/esm,dist/iife}'
  - '!node_modules/sqlite3/{deps,src,node-addon-api}'
  - '!node_modules/sqlite3/build/!(Release){,/**}'
  - '!node_modules/sqlite3/build/Release/!(*.node){,/**}'
  - '!node_modules/{node-addon-api,node-gyp,prebuild-install,tar,undici}{,/**}'
# A stock Node cannot read the archive, so only Electron's own scripts stay in it.
asarUnpack:
  - '*'
  - '{docs,node_modules,shaders}/**'
  - dist/!(desktop){,/**}

fileAssociations:
  - {
      ext: h5,
      name: beambench.h5,
      description: HDF5 file,
      mimeType: application/x-hdf,
      role: Viewer,
      rank: Alternate,
    }
  - { ext: hdf5, name: beambench.hdf5, description: HDF5 file, role: Viewer, rank: Alternate }
  - {
      ext: nxs,
      name: beambench.nxs,
      description: NeXus file,
      mimeType: application/x-nexus-hdf5,
      role: Viewer,
    }
  - {
      ext: cbf,
      name: beambench.cbf,
      description: Crystallographic binary file,
      mimeType: image/x-cbf,
      role: Viewer,
    }
  - {
      ext: edf,
      name: beambench.edf,
      description: ESRF data file,
      mimeType: image/x-esrf-edf,
      role: Viewer,
    }
  - {
      ext: poni,
      name: beambench.poni,
      description: pyFAI calibration,
      mimeType: text/x-poni,
      role: Viewer,
    }

linux:
  target: [deb, AppImage]
  icon: release/stage/icons
  # After packing, this name is the command's, and Electron is beambench-window.
  executableName: beambench
  executableArgs: [open, '%F']
  syncDesktopName: true
  category: Science;Physics;DataVisualization
  mimeTypes: [image/tiff]
  synopsis: GPU analysis for beamline data
  description: Reconstruct tomography scans and integrate diffraction frames on any vendor's GPU
  maintainer: beambench <root@localhost>
  desktop:
    entry:
      GenericName: Beamline Data Workbench
      Keywords: tomography;diffraction;synchrotron;X-ray;NeXus;HDF5;

deb:
  artifactName: ${name}_${version}_${arch}.${ext}
  packageCategory: science
  afterInstall: resources/linux/after-install.sh
  afterRemove: resources/linux/after-remove.sh
  fpm: [release/stage/usr/=/usr]
  # What the programs link to or load. Packing checks the versions of the first two.
  depends:
    - libc6 (>= 2.34)
    - libstdc++6 (>= 12)
    - libgcc-s1
    - libasound2t64 | libasound2
    - libatk-bridge2.0-0t64 | libatk-bridge2.0-0
    - libatk1.0-0t64 | libatk1.0-0
    - libatspi2.0-0t64 | libatspi2.0-0
    - libcairo2
    - libcups2t64 | libcups2
    - libdbus-1-3
    - libdrm2
    - libexpat1
    - libgbm1
    - libglib2.0-0t64 | libglib2.0-0
    - libgtk-3-0t64 | libgtk-3-0
    - libnspr4
    - libnss3
    - libpango-1.0-0
    - libudev1
    - libx11-6
    - libx11-xcb1
    - libxcb1
    - libxcomposite1
    - libxdamage1
    - libxext6
    - libxfixes3
    - libxkbcommon0
    - libxrandr2
  recommends: [libgl1, xdg-utils]

# This runtime needs no libfuse2, and its desktop entry leaves the sandbox on.
toolsets:
  appimage: 1.0.3
appImage:
  artifactName: ${name}-${version}-${arch}.${ext}
  executableArgs: [open]

win:
  target: nsis
  icon: release/stage/icons/256x256.png
  extraFiles:
    - { from: resources/windows, to: bin, filter: [beambench.cmd] }
  extraResources:
    - { from: resources/windows/set-path.ps1, to: set-path.ps1 }

nsis:
  artifactName: ${name}-${version}-${arch}-setup.${ext}
  oneClick: false
  perMachine: true
  allowToChangeInstallationDirectory: true
  differentialPackage: false
  include: resources/windows/installer.nsh

mac:
  target: dmg
  icon: release/stage/mac-icon.png
  category: public.app-category.education
  # Dawn imports parts of Metal that came with it.
  minimumSystemVersion: '15.0'
  # Signed ad hoc, without which Apple's processors refuse it. A certificate's name goes here.
  identity: '-'
  extraResources:
    - { from: resources/mac/beambench, to: bin/beambench }

dmg:
  artifactName: ${name}-${version}-${arch}.${ext}
