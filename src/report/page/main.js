// Fills in what both kinds of page share, and starts the one that the data ask for.

/**
 * Keeps the menus' choices over Back and a reload. A browser would do that itself, but without
 * telling the plots, so every control has `autocomplete` off.
 */
function keepChoices() {
  // One menu may make others anew, but only later ones.
  const controls = () => [...document.querySelectorAll('select, [type=checkbox]')];
  (history.state ?? []).forEach((choice, k) => {
    const control = controls()[k];
    if (!control || choice === choiceOf(control)) return;
    const option = [...control.options ?? []].find(({text}) => text === choice);
    if (option) option.selected = true;
    if (control.type === 'checkbox') control.checked = choice === true;
    control.dispatchEvent(new Event('change'));
  });
  document.onchange = () => history.replaceState(controls().map(choiceOf), '');
}

const choiceOf = (control) => control.selectedOptions?.[0]?.text ?? control.checked;

document.title = `${DATA.title} · rotorgas`;
byId('title').textContent = DATA.title;
byId('facts').append(...DATA.facts.map(
    ([name, value]) => element(
        'div', {}, element('dt', {}, name),
        element('dd', {}, /^\d+$/.test(value) ? BigInt(value).toLocaleString('en') : value))));
Object.assign(byId('alert'), {textContent: DATA.alert ?? '', hidden: !DATA.alert});
byId('notes').append(...DATA.notes.map((note) => element('li', {}, note)));
byId('config').append(scrollingCard(element('pre', {}, DATA.config)));
byId('footer').textContent =
    `rotorgas ${DATA.version}${DATA.stateHash ? ` · state hash ${DATA.stateHash}` : ''}` +
    ' · Errors are one standard error. Boltzmann\'s constant is 1.';

/** The live figures and player, for the browser's console and for tests. */
window.report = DATA.kind === 'run' ? showRun() : showEnsemble();
keepChoices();
