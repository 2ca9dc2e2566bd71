import { QUICK_KINDS, testSound } from "./support/sound.js";

testSound(QUICK_KINDS);
