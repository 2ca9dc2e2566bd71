import { SOUND } from "../support/plans.js";
import { QUICK_KINDS, testSound } from "../support/sound.js";

testSound(Object.keys(SOUND).filter((name) => !QUICK_KINDS.includes(name)));
