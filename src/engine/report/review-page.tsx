import { visibleStrings, withoutTerminalCodes } from "../base/visible-strings.js";
import type { Review } from "../query/review.js";
import { htmlPage } from "./html/page.js";
import { ReviewBody } from "./html/review.js";

export function reviewPage(review: Review): string {
  return htmlPage("Review", <ReviewBody review={visibleStrings(withoutTerminalCodes(review))} />);
}
