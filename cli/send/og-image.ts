import { Resolver } from 'node:dns/promises';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { BlockList, isIP, type LookupFunction } from 'node:net';

export interface Network {
  resolve(host: string, signal: AbortSignal): Promise<string[]>;
  /** Whether the server at that very address has the picture. */
  probe(image: URL, address: string, signal: AbortSignal): Promise<boolean>;
}

const deadlineMs = 1000;
const localName = /^[^.]+\.?$|\.(?:local|localhost|localdomain|internal|lan|home|home\.arpa|corp|test|invalid)\.?$/;

const privateRanges = new BlockList();
for (const range of [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  ...['::/96', '64:ff9b::/32', 'fc00::/7', 'fe80::/9', 'ff00::/8'],
]) {
  const [address = '', bits] = range.split('/');
  privateRanges.addSubnet(address, Number(bits), familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

export const internet: Network = {
  // Unlike `dns.lookup`, a resolver can be stopped, and so cannot keep the command from ending.
  async resolve(host, signal) {
    const resolver = new Resolver();
    signal.addEventListener('abort', () => resolver.cancel());
    const results = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)]);
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  },

  probe(image, address, signal) {
    const family = isIP(address);
    const lookup: LookupFunction = (_host, { all }, done) => done(null, all ? [{ address, family }] : address, family);
    return new Promise((resolve, reject) => {
      (image.protocol === 'https:' ? httpsGet : httpGet)(image, { lookup, signal, agent: false }, (response) => {
        // A single-page app answers every path with its page.
        resolve(response.statusCode === 200 && !response.headers['content-type']?.startsWith('text/html'));
        response.destroy();
      }).on('error', reject);
    });
  },
};

/** The site's `/og-image.png`, if it is public and answers in time. A phone could not load a private one. */
export async function findOgImage(pageUrl: string, network: Network): Promise<string | undefined> {
  try {
    const image = new URL('/og-image.png', new URL(pageUrl).origin);
    const host = image.hostname.replace(/^\[|\]$/g, '');
    if (!image.protocol.startsWith('http') || (!isIP(host) && localName.test(host))) return undefined;
    const signal = AbortSignal.timeout(deadlineMs);
    const addresses = isIP(host) ? [host] : await network.resolve(host, signal);
    const [address] = addresses;
    if (!address || addresses.some((each) => privateRanges.check(each, familyOf(each)))) return undefined;
    return (await network.probe(image, address, signal)) ? image.href : undefined;
  } catch {
    return undefined;
  }
}
