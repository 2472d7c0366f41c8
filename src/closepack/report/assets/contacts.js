// Where in a cell the listed hydrogen and halogen bonds lie. Which contacts count was decided by the run.

const SAME_CONTACT = [0.1, 0.04]; // Å, for X···A and for D···A

const elementOf = (name) => name.match(/^[A-Z][a-z]?/)[0];
const apart = (crystal, u, v) => Math.hypot(...cartesian(crystal.cell, plus(u, v, -1)));

// Return every copy of the bonds: from a site of one molecule, to a site of another in the cell at `shift`.
function findContacts(crystal, bonds) {
  const atoms = crystal.molecules.flatMap((molecule, index) => molecule.map((atom) => ({ ...atom, index })));
  const like = (name) => atoms.filter(({ element }) => element === elementOf(name));
  const found = new Map();
  for (const bond of bonds) {
    const [donors, acceptors] = [like(bond.donor), like(bond.acceptor)];
    for (const atom of like(bond.atom)) {
      const donor = donors.find((one) => one !== atom && one.index === atom.index && apart(crystal, one.site, atom.site) < (atom.element === "H" ? 1.3 : 2.3));
      for (const acceptor of donor ? acceptors : []) {
        for (const site of imagesNear(crystal, atom.site, acceptor.site, bond.distance + SAME_CONTACT[0])) {
          const misses = [apart(crystal, atom.site, site) - bond.distance, apart(crystal, donor.site, site) - bond.donor_acceptor_distance];
          if (misses.some((miss, i) => Math.abs(miss) > SAME_CONTACT[i])) continue;
          const shift = plus(site, acceptor.site, -1).map(Math.round);
          found.set(`${atom.site} ${site}`, { from: atom.index, to: acceptor.index, shift, ends: [atom.site, site], halogen: atom.element !== "H" });
        }
      }
    }
  }
  return [...found.values()];
}

// Return the lines for some placed molecules, and the further molecules that those lines reach, if they are wanted.
function contactsAround(crystal, placed, withPartners) {
  const name = ({ index, shift }) => `${index} ${shift}`;
  const [inside, partners, lines] = [new Set(placed.map(name)), new Map(), []];
  for (const { index, shift } of placed) {
    for (const contact of crystal.contacts) {
      for (const sign of [1, -1].filter((sign) => index === (sign > 0 ? contact.from : contact.to))) {
        const other = { index: sign > 0 ? contact.to : contact.from, shift: plus(shift, contact.shift, sign) };
        if (inside.has(name(other)) ? sign < 0 : !withPartners) continue;
        if (!inside.has(name(other))) partners.set(name(other), other);
        const ends = contact.ends.map((site) => cartesian(crystal.cell, plus(site, sign > 0 ? shift : other.shift)));
        lines.push({ ends, halogen: contact.halogen });
      }
    }
  }
  return { lines, partners: [...partners.values()] };
}
