// Download links. Each holds its file in the page, so that it cannot expire or change behind the picture.

export function withdraw(link) {
  if (link.href) URL.revokeObjectURL(link.href);
  link.removeAttribute("href");
  Object.assign(link, { role: "link", ariaDisabled: "true" });
}

export function offer(link, name, blob) {
  withdraw(link);
  Object.assign(link, { href: URL.createObjectURL(blob), download: name, ariaDisabled: null });
}

export function readableBytes(count) {
  return count < 1e6 ? `${Math.ceil(count / 1e3)} kB` : `${(count / 1e6).toFixed(1)} MB`;
}
