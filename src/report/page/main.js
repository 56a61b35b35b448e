// Fills in what both kinds of page share, and starts the one that the data ask for.

document.title = `${DATA.title} · rotorgas`;
byId('title').textContent = DATA.title;
byId('facts').append(...DATA.facts.map(
    ([name, value]) => element(
        'div', {}, element('dt', {}, name),
        element('dd', {}, /^\d+$/.test(value) ? BigInt(value).toLocaleString('en') : value))));
Object.assign(byId('alert'), {textContent: DATA.alert ?? '', hidden: !DATA.alert});
byId('notes').append(...DATA.notes.map((note) => element('li', {}, note)));
byId('config').textContent = DATA.config;
byId('footer').textContent =
    `rotorgas ${DATA.version}${DATA.stateHash ? ` · state hash ${DATA.stateHash}` : ''}` +
    ' · Errors are one standard error. Boltzmann\'s constant is 1.';

/** The live figures and player, for the browser's console and for tests. */
window.report = DATA.kind === 'run' ? showRun() : showEnsemble();
