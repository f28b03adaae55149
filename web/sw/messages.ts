/** `take-over` activates a waiting version; `tidy` closes the notifications of what has been dealt with. */
export interface ToWorker {
  type: 'take-over' | 'tidy';
}

/** Asks an open page to go to `url`. It confirms on the port that comes with the message. */
export interface ToPage {
  type: 'open';
  url: string;
}
