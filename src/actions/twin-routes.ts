import type { DestinationRow } from '../store/schema/deliveries.ts';

/** A device's Web Push. */
export function subscriptionOf(all: DestinationRow[], deviceId: string): DestinationRow | undefined {
  return all.find((one) => one.channel === 'webpush' && one.deviceId === deviceId);
}

/** The other route to the same phone, where a Home Assistant phone is linked to a device that has Web Push. */
export function twinOf<Row extends DestinationRow>(destination: DestinationRow, all: Row[]): Row | undefined {
  const { id, deviceId } = destination;
  return deviceId === null ? undefined : all.find((other) => other.deviceId === deviceId && other.id !== id);
}

export function leadsOver(destination: DestinationRow, twin: DestinationRow): boolean {
  return destination.channel === 'webpush' ? !twin.leads : destination.leads;
}
