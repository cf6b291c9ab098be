// Runs before the first paint, which a module cannot, so that a chosen theme never flashes the other.
document.documentElement.dataset.theme = JSON.parse(localStorage.getItem('marquee.theme') ?? '""');
