export interface DesktopNotice {
  title: string;
  body: string;
  /** Stays on screen until dismissed, where the system allows it. */
  critical?: boolean;
}
